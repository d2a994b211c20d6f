"""The second stage: the searches that pick k of the candidates."""
