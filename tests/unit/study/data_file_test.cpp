#include <boost/algorithm/string/replace.hpp>

#include "plan/npy.h"
#include "study/resolve/data_file.h"
#include "study/study_folder.h"

namespace warpsweep {
namespace {

class DataFile : public StudyFolder {
 protected:
  // What reading says once `from` is replaced in a file that was right.
  std::string refusal(const std::string& from, const std::string& to, std::size_t data_bytes = 24) {
    write("x.npy", boost::replace_first_copy(npy_header_for(buffer), from, to) + std::string(data_bytes, 'a'));
    try {
      return "reads from " + std::to_string(fill_from_file(folder / "x.npy", buffer).file_offset);
    } catch (const InputError& error) {
      return error.what();
    }
  }

  Buffer buffer{.name = "in", .width = 3, .height = 2, .pitch_bytes = 64};
};

TEST_F(DataFile, TakesTheRightShapeOrAFlatOne) {
  EXPECT_EQ(refusal("(2, 3,)", "(2, 3 )"), "reads from 128");
  EXPECT_EQ(refusal("(2, 3,)", "(6,   )"), "reads from 128");
}

TEST_F(DataFile, NamesWhatIsWrong) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal("(2, 3,)", "(3, 2,)"), HasSubstr("it has 3 rows of 2, but 'in' has 2 rows of 3"));
  EXPECT_THAT(refusal("(2, 3,)", "(2, 4,)"), HasSubstr("it holds 8 values, but 'in' has 6"));
  EXPECT_THAT(refusal("<f4", "<i4"), HasSubstr("it holds i32, but 'in' is f32"));
  EXPECT_THAT(refusal("<f4", ">f4"), HasSubstr("big-endian"));
  EXPECT_THAT(refusal("<f4", "<c8"), HasSubstr("not a plain integer or float"));
  EXPECT_THAT(refusal("False", "True "), HasSubstr("Fortran order"));
  EXPECT_THAT(refusal("NUMPY", "NUMPX"), HasSubstr("x.npy: this is not a .npy file"));
  EXPECT_THAT(refusal("<f4", "<f4", 20), HasSubstr("it has 20 bytes of data, but 'in' needs 24"));
}

TEST_F(DataFile, NamesAPackedFileButTakesRawValuesThatBeginLikeOne) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  const auto reading = [&](const std::string& name, const std::string& start, std::size_t bytes) {
    write(name, start + std::string(bytes - start.size(), 'a'));
    return [this, name] { return fill_from_file(folder / name, buffer); };
  };
  EXPECT_THAT(reading("x.npz", "PK\3\4", 24), ThrowsMessage<InputError>(HasSubstr("zip archive")));
  EXPECT_THAT(reading("x.npy", "PK\3\4", 300), ThrowsMessage<InputError>(HasSubstr("zip archive")));
  EXPECT_THAT(reading("x.npy.gz", "\x1f\x8b\x08", 24), ThrowsMessage<InputError>(HasSubstr("gunzip")));
  EXPECT_EQ(reading("x.bin", "PK\3\4", 24)().kind, Fill::Kind::file);
}

}  // namespace
}  // namespace warpsweep
