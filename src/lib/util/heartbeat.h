/* FORWARD */
#include "lib/util/error.h"
