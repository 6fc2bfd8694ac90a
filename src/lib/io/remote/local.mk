remote_sources = \
	src/lib/io/remote/address.c src/lib/io/remote/address.h src/lib/io/remote/bucket.c \
	src/lib/io/remote/bucket.h src/lib/io/remote/client.c src/lib/io/remote/client.h \
	src/lib/io/remote/cache.c src/lib/io/remote/cache.h src/lib/io/remote/hub.c \
	src/lib/io/remote/hub.h \
	src/lib/io/remote/connections.c src/lib/io/remote/connections.h \
	src/lib/io/remote/key_order.c src/lib/io/remote/key_order.h src/lib/io/remote/object.h \
	src/lib/io/remote/remote.c src/lib/io/remote/remote.h src/lib/io/remote/reply.c \
	src/lib/io/remote/reply.h src/lib/io/remote/request.c src/lib/io/remote/request.h \
	src/lib/io/remote/secrets.c src/lib/io/remote/secrets.h src/lib/io/remote/url.c \
	src/lib/io/remote/url.h src/lib/io/remote/verdict.c src/lib/io/remote/verdict.h
