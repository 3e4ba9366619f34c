#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "backends/glsl/texel_formats.h"
#include "backends/opengl/program.h"
#include "backends/opengl/runtime.h"

namespace warpsweep::opengl {
namespace {

struct BufferObject : glsl::Storage {
  BufferObject(std::int64_t size, bool is_on_host) {
    constexpr GLbitfield mapped = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    bytes = size;
    gl().glGenBuffers(1, &name);
    gl().glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    gl().glBufferStorage(GL_COPY_WRITE_BUFFER, size, nullptr, is_on_host ? mapped | GL_CLIENT_STORAGE_BIT : 0);
    if (is_on_host) on_host = static_cast<char*>(gl().glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, mapped));
  }
  BufferObject(const BufferObject&) = delete;
  BufferObject& operator=(const BufferObject&) = delete;
  ~BufferObject() override { gl().glDeleteBuffers(1, &name); }

  GLuint name = 0;
};

struct TextureObject : glsl::Image {
  explicit TextureObject(const Buffer& description) : format(glsl::format_of(description).opengl) {
    layout = description;
    if (layout.depth > 1) target = GL_TEXTURE_3D;
    if (layout.texture_form == TextureForm::layers) target = GL_TEXTURE_2D_ARRAY;
    if (layout.texture_form == TextureForm::line) target = GL_TEXTURE_1D;
    gl().glGenTextures(1, &name);
    gl().glBindTexture(target, name);
    gl().glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);  // Or one of integers would be incomplete.
    gl().glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    const auto [width, height, depth] = sides();
    if (target == GL_TEXTURE_1D) gl().glTexStorage1D(target, 1, format, width);
    if (target == GL_TEXTURE_2D) gl().glTexStorage2D(target, 1, format, width, height);
    if (has_depth()) gl().glTexStorage3D(target, 1, format, width, height, depth);
  }
  TextureObject(const TextureObject&) = delete;
  TextureObject& operator=(const TextureObject&) = delete;
  ~TextureObject() override { gl().glDeleteTextures(1, &name); }

  bool has_depth() const { return target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY; }
  std::array<GLsizei, 3> sides() const {
    return {static_cast<GLsizei>(extent()[0]), static_cast<GLsizei>(extent()[1]), static_cast<GLsizei>(extent()[2])};
  }

  // How its texels lie in a buffer: the lanes, and their type.
  std::pair<GLenum, GLenum> packing() const {
    constexpr std::array<GLenum, 6> orders{GL_RED, GL_RG, GL_RGBA, GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER};
    const Scalar scalar = layout.type.scalar;
    const GLenum order = orders.at(layout.type.lanes / 2 + (is_float(scalar) || layout.sampler.as_float ? 0 : 3));
    if (is_float(scalar)) return {order, scalar == Scalar::f16 ? GL_HALF_FLOAT : GL_FLOAT};
    return {order, GL_BYTE + static_cast<GLenum>(scalar)};  // The integers come in the same order.
  }

  GLenum format;
  GLenum target = GL_TEXTURE_2D;
  GLuint name = 0;
};

GLuint name_of_buffer(const glsl::Range& range) { return dynamic_cast<BufferObject&>(*range.storage).name; }

class OpenglDriver : public glsl::Driver {
 public:
  OpenglDriver() {
    gl().glGenQueries(2, stamps_.data());
    gl().glPixelStorei(GL_PACK_ALIGNMENT, 1);
    gl().glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  }

  std::shared_ptr<glsl::Storage> make_storage(std::int64_t bytes, bool is_on_host) override {
    auto made = std::make_shared<BufferObject>(bytes, is_on_host);
    check("making a buffer");
    return made;
  }

  std::shared_ptr<glsl::Image> make_image(const Buffer& layout) override {
    const bool has_layers = layout.texture_form == TextureForm::layers;
    const std::int64_t most = number_of(has_layers ? GL_MAX_ARRAY_TEXTURE_LAYERS : GL_MAX_3D_TEXTURE_SIZE);
    if (layout.depth > most ||
        (layout.depth > 1 && !has_layers && std::max(layout.width, layout.height / layout.depth) > most))
      throw RowFailure(Status::skipped,
                       fmt::format("'{}' is past this device's limit of {} for such a texture", layout.name, most));
    auto made = std::make_shared<TextureObject>(layout);
    check("making a texture");
    return made;
  }

  std::shared_ptr<glsl::Pipeline> make_pipeline(const glsl::Spirv& module) override {
    return std::make_shared<LinkedProgram>(module);
  }

  void begin() override {}
  void run() override {
    gl().glMemoryBarrier(GL_ALL_BARRIER_BITS);
    gl().glFinish();
    check("running the commands");
  }

  void barrier(bool is_between_dispatches) override {
    constexpr GLbitfield by_shaders =
        GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT;
    gl().glMemoryBarrier(is_between_dispatches ? by_shaders : GL_ALL_BARRIER_BITS);
  }

  void dispatch(glsl::Pipeline& pipeline, const std::vector<glsl::Bound>& slots, const Shape& groups) override {
    const auto& program = dynamic_cast<LinkedProgram&>(pipeline);
    const auto bound_to = [&](std::uint32_t binding, std::uint32_t element) -> const glsl::Bound& {
      return *std::ranges::find_if(slots, [&](const glsl::Bound& each) {
        return each.slot->binding == binding && each.slot->element == element;
      });
    };
    gl().glUseProgram(program.name);
    for (const auto& [binding, element, number, sampler_binding] : program.units) {
      const glsl::Bound& bound = bound_to(binding, element);
      bind(bound, number, sampler_binding ? bound_to(*sampler_binding, 0).sampler : bound.sampler);
    }
    gl().glDispatchCompute(groups[0], groups[1], groups[2]);
  }

  void copy(const glsl::Range& from, const glsl::Range& to) override {
    gl().glBindBuffer(GL_COPY_READ_BUFFER, name_of_buffer(from));
    gl().glBindBuffer(GL_COPY_WRITE_BUFFER, name_of_buffer(to));
    gl().glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from.offset, to.offset, from.bytes);
  }

  void copy_texels(const glsl::Range& texels, glsl::Image& image, bool is_inward) override {
    const auto& texture = dynamic_cast<TextureObject&>(image);
    const GLenum target = texture.target;
    const auto [order, type] = texture.packing();
    const auto [width, height, depth] = texture.sides();
    void* const offset =
        reinterpret_cast<void*>(texels.offset);  // NOLINT(performance-no-int-to-ptr): as OpenGL takes it
    gl().glBindTexture(target, texture.name);
    gl().glBindBuffer(is_inward ? GL_PIXEL_UNPACK_BUFFER : GL_PIXEL_PACK_BUFFER, name_of_buffer(texels));
    gl().glPixelStorei(is_inward ? GL_UNPACK_ROW_LENGTH : GL_PACK_ROW_LENGTH,
                       static_cast<GLint>(image.layout.pitch_bytes / image.layout.type.bytes()));
    if (!is_inward) return gl().glGetTexImage(target, 0, order, type, offset);
    if (target == GL_TEXTURE_1D) gl().glTexSubImage1D(target, 0, 0, width, order, type, offset);
    if (target == GL_TEXTURE_2D) gl().glTexSubImage2D(target, 0, 0, 0, width, height, order, type, offset);
    if (texture.has_depth()) gl().glTexSubImage3D(target, 0, 0, 0, 0, width, height, depth, order, type, offset);
  }

  void stamp(bool is_end) override { gl().glQueryCounter(stamps_.at(is_end ? 1 : 0), GL_TIMESTAMP); }

  double stamped_us() override {
    std::array<GLint64, 2> times_ns{};
    for (std::size_t i = 0; i < times_ns.size(); ++i)
      gl().glGetQueryObjecti64v(stamps_.at(i), GL_QUERY_RESULT, &times_ns.at(i));
    return static_cast<double>(times_ns[1] - times_ns[0]) / 1e3;
  }

  // The driver sends commands on when it sees fit.
  bool runs_without_gaps() const override { return false; }

 private:
  void bind(const glsl::Bound& bound, GLuint unit, const Sampler& sampler) {
    const Slot::Kind kind = bound.slot->kind;
    if (!bound.image) {
      return gl().glBindBufferRange(kind == Slot::Kind::storage ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER, unit,
                                    name_of_buffer(bound.range), bound.range.offset, bound.range.bytes);
    }
    const auto& texture = dynamic_cast<TextureObject&>(*bound.image);
    if (kind == Slot::Kind::image)
      return gl().glBindImageTexture(unit, texture.name, 0, GL_TRUE, 0, GL_READ_WRITE, texture.format);
    gl().glActiveTexture(GL_TEXTURE0 + unit);
    gl().glBindTexture(texture.target, texture.name);
    gl().glBindSampler(unit, sampler_object(sampler));
  }

  GLuint sampler_object(const Sampler& sampler) {
    constexpr std::array modes{GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER, GL_REPEAT, GL_MIRRORED_REPEAT};
    GLuint& name = samplers_[sampler];
    if (name != 0) return name;
    gl().glGenSamplers(1, &name);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
      gl().glSamplerParameteri(name, filter, sampler.linear ? GL_LINEAR : GL_NEAREST);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
      gl().glSamplerParameteri(name, axis, modes.at(static_cast<std::size_t>(sampler.address)));
    return name;
  }

  std::array<GLuint, 2> stamps_{};
  std::map<Sampler, GLuint> samplers_;
};

}  // namespace

std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& /*fixed_ranges*/) {
  enter_context(device.index);
  return glsl::device_over(std::make_unique<OpenglDriver>(), device);
}

}  // namespace warpsweep::opengl
