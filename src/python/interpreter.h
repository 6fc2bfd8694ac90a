/* Calls from C back into Python, so that no exception of a signal's handler is lost.
 *
 * A ctypes callback cannot pass an exception on, and a signal's handler may raise in any Python
 * code. So these callbacks are in C. They keep the exception, and make the library's call fail. The
 * package then raises it with fp_python_raise. */
#ifndef FP_PYTHON_INTERPRETER_H
#define FP_PYTHON_INTERPRETER_H

#include "framepick.h"

typedef struct PyObject PyObject;

/* A heartbeat that runs Python's signal handlers. It is false while an exception is kept. */
FP_API bool fp_python_heartbeat(void *unused);

/* The read_at of fp_read_callbacks. `function` is a Python callable, which takes the other three
 * arguments as numbers. */
FP_API int64_t fp_python_read_at(void *function, int64_t position, void *data, size_t size);

/* Raises the calling thread's kept exception, if it has one. Call it with the GIL held. */
FP_API void fp_python_raise(void);

/* Calls make(*arguments), which gives a new object's address or None. Returns that and a capsule.
 * When the capsule is dropped, it frees the object and then lets go of `parent`.
 *
 * Python code could not do this: a signal's exception would lose the object if it came just after
 * the call, and would itself be lost if it came in a finalizer. Call it with the GIL held. */
FP_API PyObject *fp_python_own(PyObject *make, PyObject *arguments, void (*free_object)(void *),
                               PyObject *parent);

/* Makes such a capsule leave its object and parent alive for good. Call it with the GIL held. */
FP_API void fp_python_disown(PyObject *capsule);

#endif
