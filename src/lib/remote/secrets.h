/* FORWARD */
#include "lib/remote/url.h"
