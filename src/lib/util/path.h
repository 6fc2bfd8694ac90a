/* FORWARD */
#include "lib/util/text.h"
