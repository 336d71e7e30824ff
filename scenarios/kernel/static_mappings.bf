badflow 1
# An opening that maps its UARs by index may fail at each of them, and leaves none behind.
needs virtual, mlx5
vary nth = 1, 2, 8, 9

choose static_uars=yes fail_mmap=$nth
open_device
second = open_device
expect second result=ok
