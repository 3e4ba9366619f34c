#include <gtest/gtest.h>

#include "capture/kernel_name.h"

namespace warpsweep::capture {
namespace {

TEST(ShortName, OfTheUsersOwnKernel) {
  EXPECT_EQ(short_name("image::blur<Pixel, 4>"), "blur");
  EXPECT_EQ(short_name("loop_add_fusion.3"), "loop_add_fusion_3");
  EXPECT_EQ(short_name("forall<step(Grid&, std::vector<int>)::{lambda(int)#2}>"), "step_lambda2");
  EXPECT_EQ(short_name(""), "kernel");
  EXPECT_EQ(short_name(std::string(500, '<')), "kernel");
}

TEST(ShortName, OfNumba) {
  const std::string name = readable_name("__main__::make::_3clocals_3e::move[abi:v1][abi:cw51cXTLSUwv1s_3d]");
  EXPECT_EQ(name, "__main__::make::move");
  EXPECT_EQ(short_name(name), "move");
}

TEST(ShortName, OfKokkos) {
  const std::string launch = "Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<";
  EXPECT_EQ(short_name(launch +
                       "axpby(Kokkos::View<double*>, double)::{lambda(int)#1}, Kokkos::RangePolicy<>, Kokkos::Cuda> >"),
            "axpby_lambda");
  EXPECT_EQ(short_name(launch + "Laplace<Real>, Kokkos::RangePolicy<EdgeTag>, Kokkos::Cuda> >"), "Laplace");
  EXPECT_EQ(short_name(launch + "Kokkos::Impl::ViewFill<Kokkos::View<Body*>, int>, Kokkos::RangePolicy<> > >"),
            "ViewFill");
}

TEST(ShortName, OfThrust) {
  EXPECT_EQ(
      short_name(
          "cub::CUB_300001::detail::for_each::static_kernel<cub::detail::for_each::policy_hub_t::policy_500_t, long, "
          "thrust::cuda_cub::transform_f<thrust::device_ptr<Body>, Body*, float2, saxpy> >"),
      "saxpy");
  const std::string reduce =
      "cub::detail::reduce::DeviceReduceKernel<cub::detail::reduce::policy_hub<Body, int>::Policy1000, ";
  EXPECT_EQ(short_name(reduce + "float*, cuda::std::plus<void> >"), "DeviceReduceKernel");
  EXPECT_EQ(short_name(reduce + "thrust::transform_iterator<square, float*> >"), "square_DeviceReduceKernel");
}

TEST(ShortName, OfPyTorch) {
  EXPECT_EQ(short_name("at::native::elementwise_kernel<128, 2, "
                       "at::native::gpu_kernel_impl_nocast<at::native::CUDAFunctor_add<float> "
                       ">(at::TensorIteratorBase&)::{lambda(int)#1}>"),
            "CUDAFunctor_add");
  EXPECT_EQ(short_name("at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda(at::"
                       "TensorIteratorBase&)::{lambda()#3}"
                       "::operator()() const::{lambda(float)#1}, std::array<char*, 2ul>, 4, TrivialOffsetCalculator<1, "
                       "unsigned int> >"),
            "direct_copy_kernel_cuda");
  EXPECT_EQ(
      short_name("at::native::cunn_SoftMaxForwardReg<c10::BFloat16, float, at::native::LogSoftMaxForwardEpilogue>"),
      "cunn_SoftMaxForwardReg");
}

}  // namespace
}  // namespace warpsweep::capture
