/* Calls from C back into Python, while ctypes has released the GIL.
 *
 * A ctypes callback cannot pass an exception on, and a signal's handler may raise in any Python
 * code. So these callbacks are in C. They keep the exception, and make the library's call fail. The
 * package then raises it with fp_python_raise. */
#ifndef FP_PYTHON_INTERPRETER_H
#define FP_PYTHON_INTERPRETER_H

#include "framepick.h"

/* A heartbeat that runs Python's signal handlers. It is false while an exception is kept. */
FP_API bool fp_python_heartbeat(void *unused);

/* The read_at of fp_read_callbacks. `function` is a Python callable, which takes the other three
 * arguments as numbers. */
FP_API int64_t fp_python_read_at(void *function, int64_t position, void *data, size_t size);

/* Raises the calling thread's kept exception, if it has one. Call it with the GIL held. */
FP_API void fp_python_raise(void);

#endif
