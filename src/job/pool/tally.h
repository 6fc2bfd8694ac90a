/* FORWARD */
#include "job/pool/task.h"
