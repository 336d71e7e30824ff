badflow 1
# A doorbell page that a failure may meet only after a second choice leaves the other pages alone.
needs mlx5, virtual, parent_domain

repeat 32: alloc_td
choose fail_mmap=1 spare_uars=yes
choose spare_uars=no
alloc_td
create_cq
