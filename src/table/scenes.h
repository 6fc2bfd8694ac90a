/* FORWARD */
#include "table/sidecars.h"
