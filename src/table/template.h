/* FORWARD */
#include "table/columns.h"
