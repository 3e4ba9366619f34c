#include "backends/opencl/capture/read_calls.h"

#include "backends/opencl/capture/guard_tails.h"
#include "backends/opencl/capture/user_events.h"
#include "capture/handovers.h"

namespace warpsweep::opencl {
namespace {

using capture::HostRows;

// Makes the call a blocking one, so that its data is there when it returns.
cl_int recording(cl_command_queue queue, cl_bool blocks, const auto& call, const auto& rows) {
  const bool may_wait = blocks != CL_FALSE || (!has_open_user_event() && !is_in_callback);
  if (!capture::records_handovers()) return call(blocks);
  if (!may_wait) {
    capture::report_unseen_handover("in a callback, or behind an event that it sets later");
    return call(blocks);
  }
  const cl_int status = call(CL_TRUE);
  if (status != CL_SUCCESS) return status;
  capture::record_handover(rows());
  if (!has_open_user_event() && !is_in_callback) check_guard_tails(queue);
  return status;
}

void* recording_map(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, cl_int* status, const auto& map,
                    const auto& rows) {
  if ((flags & cl_map_flags{CL_MAP_READ}) == 0) return map(blocks, status);
  void* mapped = nullptr;
  const auto call = [&](cl_bool must_block) {
    cl_int own = CL_SUCCESS;
    mapped = map(must_block, &own);
    return own;
  };
  const cl_int result = recording(queue, blocks, call, [&] { return rows(static_cast<const char*>(mapped)); });
  if (status) *status = result;
  return mapped;
}

HostRows rows_of_image(cl_mem image, const char* start, const std::size_t* region, std::size_t row_pitch,
                       std::size_t slice_pitch) {
  const auto texel_bytes = ask<std::size_t>(below->clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
  // Each row of such an array is a slice.
  if (ask<cl_mem_object_type>(below->clGetMemObjectInfo, image, CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    return {start, region[0] * texel_bytes, 1, region[1], row_pitch, slice_pitch};
  return {start, region[0] * texel_bytes, region[1], region[2], row_pitch, slice_pitch};
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset, std::size_t bytes,
                   void* to, cl_uint event_count, const cl_event* events, cl_event* event) {
  const auto call = [&](cl_bool must_block) {
    return below->clEnqueueReadBuffer(queue, buffer, must_block, offset, bytes, to, event_count, events, event);
  };
  return recording(queue, blocks, call, [&] { return HostRows{static_cast<char*>(to), bytes}; });
}

cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const std::size_t* origin,
                      const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                      std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch, void* to,
                      cl_uint event_count, const cl_event* events, cl_event* event) {
  const auto call = [&](cl_bool must_block) {
    return below->clEnqueueReadBufferRect(queue, buffer, must_block, origin, host_origin, region, row_pitch,
                                          slice_pitch, host_row_pitch, host_slice_pitch, to, event_count, events,
                                          event);
  };
  return recording(queue, blocks, call, [&] {
    const HostRows rows{static_cast<char*>(to), region[0], region[1], region[2], host_row_pitch, host_slice_pitch};
    return rows.moved_by(host_origin[0], host_origin[1], host_origin[2]);
  });
}

cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const std::size_t* origin,
                  const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch, void* to,
                  cl_uint event_count, const cl_event* events, cl_event* event) {
  const auto call = [&](cl_bool must_block) {
    return below->clEnqueueReadImage(queue, image, must_block, origin, region, row_pitch, slice_pitch, to, event_count,
                                     events, event);
  };
  return recording(queue, blocks, call,
                   [&] { return rows_of_image(image, static_cast<char*>(to), region, row_pitch, slice_pitch); });
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, std::size_t offset,
                 std::size_t bytes, cl_uint event_count, const cl_event* events, cl_event* event, cl_int* status) {
  const auto map = [&](cl_bool must_block, cl_int* result) {
    return below->clEnqueueMapBuffer(queue, buffer, must_block, flags, offset, bytes, event_count, events, event,
                                     result);
  };
  return recording_map(queue, blocks, flags, status, map, [&](const char* start) { return HostRows{start, bytes}; });
}

void* map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, const std::size_t* origin,
                const std::size_t* region, std::size_t* row_pitch, std::size_t* slice_pitch, cl_uint event_count,
                const cl_event* events, cl_event* event, cl_int* status) {
  const auto map = [&](cl_bool must_block, cl_int* result) {
    return below->clEnqueueMapImage(queue, image, must_block, flags, origin, region, row_pitch, slice_pitch,
                                    event_count, events, event, result);
  };
  return recording_map(queue, blocks, flags, status, map, [&](const char* start) {
    return rows_of_image(image, start, region, *row_pitch, slice_pitch ? *slice_pitch : 0);
  });
}

}  // namespace

void hook_reads(cl_icd_dispatch& table) {
  hook_guard_tails(table);
  table.clEnqueueReadBuffer = read_buffer;
  table.clEnqueueReadBufferRect = read_rectangle;
  table.clEnqueueReadImage = read_image;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueMapImage = map_image;
  table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, std::size_t bytes, cl_uint alignment) {
    capture::report_unseen_handover("through shared virtual memory");
    return below->clSVMAlloc(context, flags, bytes, alignment);
  };
}

}  // namespace warpsweep::opencl
