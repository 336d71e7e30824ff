badflow 1
# A domain or a kind of memory whose creation fails at any step leaves nothing behind.
needs model
vary object need create = pd "" alloc_pd, thread parent_domain alloc_td, \
  parent parent_domain "parent_domain pd=plain td=thread", window mw2 "alloc_mw pd=plain", \
  null null_mr "alloc_null_mr pd=plain", dmabuf dmabuf "reg_mr pd=plain backing=dmabuf", \
  dv_dmabuf mlx5 "reg_mr pd=plain verb=dv_dmabuf", ex mlx5 "reg_mr pd=plain verb=ex", \
  dm dm alloc_dm, dm_mr dm "reg_dm_mr chip pd=plain", buffer reg_mr_ex "alloc_buf pd=plain", \
  dmah mlx5 alloc_dmah, import_pd import "import_pd plain", import_mr import "import_mr memory", \
  import_dm dm "import_dm chip"
vary step what = alloc fail_alloc=1, second_alloc fail_alloc=2, command fail_command=1, mmap fail_mmap=1
omit step=second_alloc object!=thread|buffer
omit step=command object=parent|null|buffer
omit step=mmap object!=thread|dm|import_dm
needs $need
when object=dv_dmabuf|ex|dmah: needs reg_mr_ex

plain = alloc_pd
when object=parent: thread = alloc_td
when object=import_mr: memory = reg_mr pd=plain
when object=dm_mr|import_dm: chip = alloc_dm
choose $what
$create
choose fail_alloc=0 fail_command=0 fail_mmap=0
second = $create
expect second result=ok
