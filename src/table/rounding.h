/* FORWARD */
#include "text/numbers.h"
