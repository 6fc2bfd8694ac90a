/* An XML document as a series of elements, through Expat. */
#ifndef FP_REMOTE_AWS_XML_H
#define FP_REMOTE_AWS_XML_H

#include "lib/util/bytes.h"
#include "lib/util/error.h"

/* Called at an element's end. The path is such as /Error/Code, without namespaces, and the text is
 * what came after its last child. False ends the reading. */
typedef bool fp_xml_visit(void *context, fp_text path, fp_text text, fp_error *error);

/* Refuses a DOCTYPE, so no entity is ever defined or fetched. */
bool fp_xml_read(fp_bytes xml, fp_xml_visit *visit, void *context, fp_error *error);

#endif
