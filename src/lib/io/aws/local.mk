aws_sources = \
	src/lib/io/aws/command.c src/lib/io/aws/command.h src/lib/io/aws/expiry.c \
	src/lib/io/aws/expiry.h src/lib/io/aws/ini.c src/lib/io/aws/ini.h src/lib/io/aws/keys.c \
	src/lib/io/aws/keys.h src/lib/io/aws/process.c src/lib/io/aws/process.h \
	src/lib/io/aws/profile.c src/lib/io/aws/profile.h src/lib/io/aws/replies.c \
	src/lib/io/aws/replies.h src/lib/io/aws/settings.c src/lib/io/aws/settings.h \
	src/lib/io/aws/sign.c src/lib/io/aws/sign.h src/lib/io/aws/value.c src/lib/io/aws/value.h \
	src/lib/io/aws/xml.c src/lib/io/aws/xml.h
