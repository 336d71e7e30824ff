badflow 1
# A request to a buffer of the library, perhaps with a DMA handle.
needs reg_mr_ex, mlx5
vary way form = buf "", ex verb=ex, hinted dmah=h

a, b = pair
when way=hinted: h = alloc_dmah
u = alloc_buf pd=b
y = reg_mr buf=u $form
post a api=$api op=$one_sided remote=y:0
include pause
