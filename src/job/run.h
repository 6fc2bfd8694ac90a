/* FORWARD */
#include "job/job.h"
