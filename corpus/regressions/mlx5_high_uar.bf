badflow 1
# A CQ can be created where the index of the context's doorbell page has more than 16 bits.
needs mlx5, virtual

choose high_uars=yes
open_device
create_cq
