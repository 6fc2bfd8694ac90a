/* FORWARD */
#include "table/record.h"
