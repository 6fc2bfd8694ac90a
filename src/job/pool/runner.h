/* FORWARD */
#include "job/pool/batch.h"
