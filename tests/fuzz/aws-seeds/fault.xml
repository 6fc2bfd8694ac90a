<Error><Code>NoSuchKey</Code><Region>eu-west-1</Region></Error>
