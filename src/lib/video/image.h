/* FORWARD */
#include "lib/video/shape.h"
