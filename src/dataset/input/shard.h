/* FORWARD */
#include "dataset/input/enumerator.h"
