cmake_minimum_required(VERSION 3.22)
project(models_bench CXX)

find_package(InfiniBuild CONFIG REQUIRED)

get_filename_component(examples ../../examples ABSOLUTE)
set(models "${examples}/model_kernels")
infini_add_jit_launcher(k SOURCE "${examples}/softmax_matmul/matmul.py" KERNEL matmul)
infini_add_jit_launcher(k SOURCE "${models}/attention.py" KERNEL attention)
infini_add_jit_launcher(k SOURCE "${models}/conv2d.py" KERNEL conv2d)
infini_add_jit_launcher(k SOURCE "${models}/gdn_recurrent.py" KERNEL recurrent)
infini_add_jit_launcher(k SOURCE "${models}/moe_experts.py" KERNEL grouped_matmul)

add_library(models MODULE bridge.cc)
target_link_libraries(models PRIVATE k)
