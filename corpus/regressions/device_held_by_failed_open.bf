badflow 1
# A failed open keeps no reference to its device. That shows when the device leaves the list, as the failing file makes it do.
needs mlx5, virtual

choose fail_file=1
import_device
import_device
choose fail_alloc=3
open_device
