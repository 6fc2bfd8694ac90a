/* FORWARD */
#include "dataset/options.h"
