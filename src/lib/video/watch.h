/* FORWARD */
#include "lib/video/decode/preview.h"
