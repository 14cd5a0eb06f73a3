"""The class server: asyncssh in front, and for each connection a confined process on a pseudo-terminal."""
