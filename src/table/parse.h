/* FORWARD */
#include "table/parser.h"
