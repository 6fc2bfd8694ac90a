/* FORWARD */
#include "lib/io/archive.h"
