"""What keeps a worker away from files, sockets and other processes."""
