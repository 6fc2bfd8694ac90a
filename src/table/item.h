/* FORWARD */
#include "table/row.h"
