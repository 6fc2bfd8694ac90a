/* FORWARD */
#include "lib/api/api.h"
