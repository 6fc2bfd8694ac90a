/* FORWARD */
#include "lib/video/pictures.h"
