//! Records of eight floats, which lanes can gather and scatter quickly.

use crate::math::{Quat, Sym3, Vec3};

/// A record of eight `f32`, declared with [`lane_record!`](crate::lane_record).
pub trait LaneRecord: bytemuck::Pod {
    /// The same record with another type of number.
    type Wide<T: Copy>: Copy;

    /// The record with these numbers, in the order of its fields.
    fn from_fields<T: Copy>(numbers: [T; 8]) -> Self::Wide<T>;
    /// The record's numbers, in the order of its fields.
    fn fields<T: Copy>(record: Self::Wide<T>) -> [T; 8];
}

/// A field of a [`LaneRecord`]: one or more numbers.
pub trait RecordField<T>: Sized {
    /// Reads the field at `*at`, and moves `at` past it.
    fn take(numbers: &[T; 8], at: &mut usize) -> Self;
    /// Writes the field at `*at`, and moves `at` past it.
    fn put(self, numbers: &mut [T; 8], at: &mut usize);
    /// The field's first number.
    fn first(&self) -> T;
}

impl<T: Copy> RecordField<T> for T {
    #[inline(always)]
    fn take(numbers: &[T; 8], at: &mut usize) -> Self {
        *at += 1;
        numbers[*at - 1]
    }
    #[inline(always)]
    fn put(self, numbers: &mut [T; 8], at: &mut usize) {
        *at += 1;
        numbers[*at - 1] = self;
    }
    #[inline(always)]
    fn first(&self) -> T {
        *self
    }
}

macro_rules! field_of_fields {
    ($name:ident { $first:ident, $($rest:ident),+ }) => {
        impl<T: Copy> RecordField<T> for $name<T> {
            #[inline(always)]
            fn take(numbers: &[T; 8], at: &mut usize) -> Self {
                Self { $first: RecordField::take(numbers, at), $($rest: RecordField::take(numbers, at)),+ }
            }
            #[inline(always)]
            fn put(self, numbers: &mut [T; 8], at: &mut usize) {
                self.$first.put(numbers, at);
                $(self.$rest.put(numbers, at);)+
            }
            #[inline(always)]
            fn first(&self) -> T {
                self.$first.first()
            }
        }
    };
}

field_of_fields!(Vec3 { x, y, z });
field_of_fields!(Quat { v, w });
field_of_fields!(Sym3 { diagonal, off_diagonal });

impl<T: Copy> RecordField<T> for [T; 4] {
    #[inline(always)]
    fn take(numbers: &[T; 8], at: &mut usize) -> Self {
        Quat::<T>::take(numbers, at).into()
    }
    #[inline(always)]
    fn put(self, numbers: &mut [T; 8], at: &mut usize) {
        Quat::from(self).put(numbers, at);
    }
    #[inline(always)]
    fn first(&self) -> T {
        self[0]
    }
}

/// Declares a struct over a number type `T` whose fields hold eight numbers in all, as a [`LaneRecord`].
#[macro_export]
macro_rules! lane_record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $kind:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C, align(32))]
        $vis struct $name<T = f32> {
            $($(#[$field_meta])* pub $field: $kind),+
        }

        #[allow(unsafe_code)]
        const _: () = {
            use $crate::lanes::{RecordField, LaneRecord, bytemuck};
            type T = f32;
            assert!(0 $(+ size_of::<$kind>())+ == 32, "a row has eight numbers");

            // SAFETY: every `RecordField` holds nothing but `f32`, and the eight fill the struct.
            unsafe impl bytemuck::Zeroable for $name {}
            // SAFETY: as for `Zeroable`.
            unsafe impl bytemuck::Pod for $name {}

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }

            impl LaneRecord for $name {
                type Wide<U: Copy> = $name<U>;

                #[inline(always)]
                fn from_fields<U: Copy>(numbers: [U; 8]) -> $name<U> {
                    let at = &mut 0;
                    $name { $($field: RecordField::take(&numbers, at)),+ }
                }

                #[inline(always)]
                fn fields<U: Copy>(record: $name<U>) -> [U; 8] {
                    let firsts: &[U] = &[$(RecordField::<U>::first(&record.$field)),+];
                    let (mut numbers, at) = ([firsts[0]; 8], &mut 0);
                    $(RecordField::put(record.$field, &mut numbers, at);)+
                    numbers
                }
            }
        };
    };
}
