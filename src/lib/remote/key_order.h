/* FORWARD */
#include "lib/remote/bucket.h"
