/* FORWARD */
#include "lib/io/source.h"
