badflow 1
# mlx5dv_init_obj describes device memory and a DevX object too.
vary object need create = memory dm "alloc_dm len=320", devx devx "create_devx devx_object=pd"
vary mask = 0, 1
needs mlx5, $need

x = $create
d = init_obj x query_mask=$mask
expect d result=ok
when object=memory: expect d dvdm_length=320 dvdm_buf!=0 dvdm_comp_mask=$mask
