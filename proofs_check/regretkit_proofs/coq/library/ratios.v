(* Terms as ratios of polynomials. *)

Definition ratio t n d := d <> 0 /\ t * d = n.
Lemma ratio_self t : ratio t t 1. Proof. split; lra. Qed.
Ltac ratios := unfold ratio; intros; repeat match goal with H : _ /\ _ |- _ => destruct H end; subst.
Lemma ratio_plus {a b n m d e} : ratio a n d -> ratio b m e -> ratio (a + b) (n * e + m * d) (d * e).
Proof. ratios. split; [now apply times_nonzero | ring]. Qed.
Lemma ratio_minus {a b n m d e} : ratio a n d -> ratio b m e -> ratio (a - b) (n * e - m * d) (d * e).
Proof. ratios. split; [now apply times_nonzero | ring]. Qed.
Lemma ratio_times {a b n m d e} : ratio a n d -> ratio b m e -> ratio (a * b) (n * m) (d * e).
Proof. ratios. split; [now apply times_nonzero | ring]. Qed.
Lemma ratio_over {a b n m d e} : ratio a n d -> ratio b m e -> b <> 0 -> ratio (a / b) (n * e) (d * m).
Proof. ratios. split; [now repeat apply times_nonzero | now field]. Qed.
Lemma ratio_neg {a n d} : ratio a n d -> ratio (- a) (- n) d. Proof. ratios. split; lra. Qed.
Lemma ratio_pow k {a n d} : ratio a n d -> ratio (a ^ k) (n ^ k) (d ^ k).
Proof. ratios. split; [now apply pow_nonzero | now rewrite Rpow_mult_distr]. Qed.
Lemma ratio_cancel k {t n d} m e : ratio t n d -> n = m * k /\ d = e * k -> ratio t m e.
Proof.
  intros [D T] [N E]. split; [exact (factor_nonzero e k D E)|].
  apply (Rmult_eq_reg_r k); [subst; lra | apply (factor_nonzero k e D); lra].
Qed.
Lemma ratio_rewrite {a b n d} : a = b -> ratio b n d -> ratio a n d. Proof. now intros ->. Qed.
Lemma ratio_equal {a b n d} : ratio (a - b) n d -> n = 0 -> a = b.
Proof. intros [D T] ->. destruct (Rmult_integral _ _ T); lra. Qed.
Lemma top_nonzero {t n d} : ratio t n d -> t <> 0 -> n <> 0. Proof. ratios. now apply times_nonzero. Qed.
Lemma ratio_nonzero {t n d} : ratio t n d -> n <> 0 -> t <> 0. Proof. intros [D <-] N Z. apply N. rewrite Z. ring. Qed.

(* Logarithms and powers of absolute values split over factors *)
Definition lg a := ln (Rabs a).
Definition pw a r := power (Rabs a) r.
Lemma abs_nonneg {s a} : sg s a -> Rabs a = a. Proof. intro A. apply Rabs_pos_eq, (sg_weak A). Qed.
Lemma ln_lg {s a} : sg s a -> ln a = lg a. Proof. intro A. unfold lg. now rewrite (abs_nonneg A). Qed.
Lemma min_abs a b : Rmin a b = (a + b - Rabs (a - b)) / 2. Proof. generalize (min_cases a b) (abs_cases (a - b)). lra. Qed.
Lemma max_abs a b : Rmax a b = (a + b + Rabs (a - b)) / 2. Proof. generalize (max_cases a b) (abs_cases (a - b)). lra. Qed.
Lemma abs_one : Rabs 1 = 1. Proof. apply Rabs_R1. Qed.
Lemma abs_neg {a x} : Rabs a = x -> Rabs (- a) = x. Proof. now rewrite Rabs_Ropp. Qed.
Lemma abs_times {a b x y} : Rabs a = x -> Rabs b = y -> Rabs (a * b) = x * y. Proof. intros <- <-. apply Rabs_mult. Qed.
Lemma abs_over {a b x y} : Rabs a = x -> Rabs b = y -> Rabs (a / b) = x / y.
Proof. intros <- <-. unfold Rdiv. now rewrite Rabs_mult, Rabs_inv. Qed.
Lemma lg_one : lg 1 = 0. Proof. unfold lg. now rewrite Rabs_R1, ln_1. Qed.
Lemma lg_neg {a x} : lg a = x -> lg (- a) = x. Proof. unfold lg. now rewrite Rabs_Ropp. Qed.
Lemma lg_times {a b x y} : lg a = x -> lg b = y -> a <> 0 -> b <> 0 -> lg (a * b) = x + y.
Proof. intros <- <- A B. unfold lg. rewrite Rabs_mult. apply ln_mult; now apply Rabs_pos_lt. Qed.
Lemma lg_over {a b x y} : lg a = x -> lg b = y -> a <> 0 -> b <> 0 -> lg (a / b) = x - y.
Proof.
  intros X <- A B. apply (lg_times X); [|easy|now apply Rinv_neq_0_compat].
  unfold lg. rewrite Rabs_inv. now apply ln_Rinv, Rabs_pos_lt.
Qed.
Lemma lg_exp a : lg (exp a) = a. Proof. now rewrite <- (ln_lg (sg_exp a)), ln_exp. Qed.
Lemma lg_abs a : lg (Rabs a) = lg a. Proof. unfold lg. now rewrite Rabs_Rabsolu. Qed.
Lemma exp_lg {a} r : a <> 0 -> exp (r * lg a) = pw a r. Proof. intro. symmetry. now apply power_exp, Rabs_pos_lt. Qed.
Lemma lg_pw {a} r : a <> 0 -> lg (pw a r) = r * lg a. Proof. intro A. now rewrite <- (exp_lg r A), lg_exp. Qed.
Lemma pw_nonzero {a} r : a <> 0 -> pw a r <> 0. Proof. intro A. rewrite <- (exp_lg r A). apply pos_nonzero, sg_exp. Qed.
Lemma pw_zero r : 0 < r -> pw 0 r = 0. Proof. apply power_of_zero, Rabs_R0. Qed.
Lemma pw_operand {a r} : pw a r <> 0 -> 0 < r -> a <> 0. Proof. intros N P ->. now apply N, pw_zero. Qed.
Lemma abs_operand {a} : Rabs a <> 0 -> a <> 0. Proof. intros N ->. apply N, Rabs_R0. Qed.
Lemma pw_one r : pw 1 r = 1. Proof. rewrite <- exp_lg, lg_one, Rmult_0_r by lra. apply exp_0. Qed.
Lemma pw_neg {a r x} : pw a r = x -> pw (- a) r = x. Proof. unfold pw. now rewrite Rabs_Ropp. Qed.
Lemma pw_abs a r : pw (Rabs a) r = pw a r. Proof. unfold pw. now rewrite Rabs_Rabsolu. Qed.
Lemma pw_exp a r : pw (exp a) r = exp (r * a). Proof. now rewrite <- (exp_lg r (pos_nonzero (sg_exp a))), lg_exp. Qed.
Lemma pw_times {a b r x y} : pw a r = x -> pw b r = y -> 0 < r -> pw (a * b) r = x * y.
Proof.
  intros <- <- P. destruct (Req_dec a 0) as [->|A]; [rewrite Rmult_0_l, (pw_zero r P); ring|].
  destruct (Req_dec b 0) as [->|B]; [rewrite Rmult_0_r, (pw_zero r P); ring|].
  rewrite <- !exp_lg, (lg_times eq_refl eq_refl A B), <- exp_plus by auto using times_nonzero. f_equal. ring.
Qed.
Lemma pw_over {a b r x y} : pw a r = x -> pw b r = y -> 0 < r -> pw (a / b) r = x / y.
Proof.
  intros X <- P. apply (pw_times X); [|easy]. destruct (Req_dec b 0) as [->|B]; [now rewrite Rinv_0, (pw_zero r P), Rinv_0|].
  apply (Rmult_eq_reg_l (pw b r)); [|now apply pw_nonzero].
  now rewrite <- (pw_times eq_refl eq_refl P), !Rinv_r, pw_one by auto using pw_nonzero.
Qed.
Lemma pw_pw a s r k : 0 < s /\ 0 < r /\ k = r * s -> pw (pw a s) r = pw a k.
Proof.
  intros (? & ? & ->). destruct (Req_dec a 0) as [->|A]; [rewrite !pw_zero; nra|].
  rewrite <- (exp_lg s A), <- (exp_lg _ A), pw_exp. f_equal. ring.
Qed.
Lemma pw_first a : pw a 1 = Rabs a.
Proof.
  destruct (Req_dec a 0) as [->|A]; [rewrite pw_zero, Rabs_R0; lra|].
  rewrite <- (exp_lg 1 A), Rmult_1_l. now apply exp_ln, Rabs_pos_lt.
Qed.
Lemma power_natural a n : 0 <= a -> power a (IZR (Z.of_nat n)) = a ^ n.
Proof.
  rewrite <- INR_IZR_INZ. intros [P| <-]; [now rewrite power_exp, <- Rpower_pow|].
  destruct n; [now apply power_zeroth | rewrite power_of_zero; [simpl; ring | easy | apply lt_0_INR; lia]].
Qed.
Lemma power_pw {s a} r : sg s a -> power a r = pw a r. Proof. intro A. unfold pw. now rewrite (abs_nonneg A). Qed.
Lemma pw_multiple a r unit n : 0 < unit /\ 0 < r /\ r = IZR (Z.of_nat n) * unit -> pw a r = pw a unit ^ n.
Proof.
  intros (? & ? & ?). rewrite <- (power_natural (pw a unit) n (sg_power _ _)), (power_pw (a := pw a unit) _ (sg_power _ _)).
  symmetry. apply pw_pw. nra.
Qed.
Lemma pw_pow a n r k : 0 < r /\ 0 < k /\ k = r * IZR (Z.of_nat n) -> pw (a ^ n) r = pw a k.
Proof.
  intros (? & ? & ?). rewrite <- pw_abs, <- RPow_abs, <- (power_natural _ n (Rabs_pos a)). apply pw_pw. nra.
Qed.
Lemma pw_root {a n d} r k : ratio (Rabs a) n d -> 0 < r /\ 1 = IZR (Z.of_nat k) * r -> pw a r ^ k * d = n.
Proof. intros [_ <-] ?. rewrite <- (pw_multiple a 1), pw_first; lra. Qed.
Lemma sqrt_pw {s a} : sg s a -> sqrt a = pw a (1 / 2).
Proof.
  intro A. apply sqrt_lem_1; [exact (sg_weak A) | apply sg_power |].
  generalize (pw_root (1 / 2) 2 (ratio_self (Rabs a)) ltac:(simpl; lra)). rewrite (abs_nonneg A). lra.
Qed.
Lemma ceil_floor a : ceil a = - floor (- a). Proof. easy. Qed.
Lemma exp_sum {a b x y} : exp a = x -> exp b = y -> exp (a + b) = x * y. Proof. intros <- <-. apply exp_plus. Qed.
Lemma exp_less {a b x y} : exp a = x -> exp b = y -> exp (a - b) = x / y. Proof. intros A <-. apply (exp_sum A), exp_Ropp. Qed.
