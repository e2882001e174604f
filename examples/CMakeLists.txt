# Builds three of the examples.
#
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(examples C CXX Fortran)

find_package(ctrstat 0.2 REQUIRED COMPONENTS Fortran)

add_executable(watch watch.c)
target_link_libraries(watch PRIVATE ctrstat::ctrstat)

add_executable(scopes scopes.cpp)
target_link_libraries(scopes PRIVATE ctrstat::ctrstat)

add_executable(openmp openmp.f90)
target_link_libraries(openmp PRIVATE ctrstat::fortran)
find_package(OpenMP COMPONENTS Fortran)
if(OpenMP_Fortran_FOUND)
  target_link_libraries(openmp PRIVATE OpenMP::OpenMP_Fortran)
endif()
