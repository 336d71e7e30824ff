badflow 1
# A domain or a kind of memory whose destroy the kernel refuses stays whole.
needs virtual
vary object need create = pd "" alloc_pd, mr "" reg_mr, window mw2 alloc_mw, dm dm alloc_dm, \
  dmah mlx5 alloc_dmah, mkey mkey create_mkey
needs $need

made = $create
choose fail_destroy=1
first = destroy made
when object=dm: copy_to_dm made
when object=pd: reg_mr pd=made
when object!=pd: second = destroy made
expect first result=refused
when object!=pd: expect second result=ok
