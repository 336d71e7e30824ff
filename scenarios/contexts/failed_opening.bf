badflow 1
# An opening that fails at any of its steps leaves nothing behind, and the next one works.
needs model
vary call = open_device, import_device
vary what = command, alloc, mmap
vary nth = 1..8
omit what=mmap nth!=1|2|3
omit what=alloc nth!=1|2|3|4|5
omit what=alloc call=import_device nth!=1
when call=import_device: needs mlx5
when what=mmap: needs mlx5

choose fail_$what=$nth
$call
second = $call
expect second result=ok
