/* FORWARD */
#include "lib/video/decode/convert.h"
