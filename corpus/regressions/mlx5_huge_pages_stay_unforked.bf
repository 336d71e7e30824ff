badflow 1
# A ring in huge pages is protected from forks, and never given back.
needs mlx5, virtual
open_device env_cq_pages=huge
create_cq
