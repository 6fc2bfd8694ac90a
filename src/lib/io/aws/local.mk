aws_sources = \
	src/lib/io/aws/replies.h src/lib/io/aws/settings.h src/lib/io/aws/sign.h
