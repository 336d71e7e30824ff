badflow 1
# An opening with descriptors that are no capabilities is refused or ignores them, and leaves nothing.
needs mlx5
vary count = 0, 1, 255

open_device open_fds=$count
a, b = pair
w = post a op=write
settle
expect w status=success
