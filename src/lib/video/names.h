/* FORWARD */
#include "lib/video/count/count.h"
