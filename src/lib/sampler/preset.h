/* FORWARD */
#include "lib/sampler/choices.h"
