badflow 1
# A UMEM with a wrong argument is refused, and the next one is registered.
needs devx
vary fault arguments result = none "" ok, unaligned "offset=100 len=1" ok, read_only access=none ok, \
  dmabuf "umem_source=dmabuf offset=100" ok, any_page "umem_page_sizes=2^64-1" ok, small_pages "umem_page_sizes=0xfff" refused, \
  no_pages "umem_page_sizes=0" refused, remote_write "access=remote_write" refused, \
  mask "devx_unknown_flag=yes" refused, no_descriptor "umem_source=no_descriptor" refused, \
  wrong_descriptor "umem_source=wrong_descriptor" refused

u = reg_umem $arguments
next = reg_umem
expect u result=$result
expect next result=ok
