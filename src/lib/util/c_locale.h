/* FORWARD */
#include "lib/util/number.h"
