/* FORWARD */
#include "table/format.h"
