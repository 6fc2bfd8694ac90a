/* FORWARD */
#include "lib/io/paths.h"
