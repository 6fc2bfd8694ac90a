/* FORWARD */
#include "lib/util/array.h"
